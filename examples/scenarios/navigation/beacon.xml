<root BTCPP_format="4">
  <BehaviorTree ID="Beacon">
    <BeaconCheckpoint>
      <StateMachine file="square.yml"/>
    </BeaconCheckpoint>
  </BehaviorTree>
</root>
