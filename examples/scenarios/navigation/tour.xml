<root BTCPP_format="4">
  <BehaviorTree ID="Tour">
    <LevelCheckpoint signal="floor">
      <LevelCheckpoint signal="light">
        <LevelCheckpoint signal="sound">
          <Repeat num_cycles="20">
            <Sequence>
              <ForceSuccess><DoorwayCheckpoint sweepDeg="120"/></ForceSuccess>
              <RetryUntilSuccessful num_attempts="3">
                <PassDoorway sweepDeg="120" beyond="1.15" speed="0.25"/>
              </RetryUntilSuccessful>
              <TurnTo yawDeg="90" relative="true"/>
            </Sequence>
          </Repeat>
        </LevelCheckpoint>
      </LevelCheckpoint>
    </LevelCheckpoint>
  </BehaviorTree>
</root>
